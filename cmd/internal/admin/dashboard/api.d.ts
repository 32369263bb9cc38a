// What the admin API returns. docs/admin-api.md describes it.
declare namespace Api {
  interface Outcome { applied?: boolean; warning?: string | null; name?: string }
  interface Profile {
    name: string; label: string; description: string; builtin: boolean
    rule_count: number; categories: string[]; requires_model: boolean; problem?: string
  }
  interface Rule {
    type?: string; category?: string; enabled?: boolean; source?: string; connector?: string; fields?: string[]
    match_tool?: string; match_args?: Record<string, unknown>; match_result?: object; paths?: string[]; exclude_keys?: string[]
    restore_scope?: { kind: string; scope?: string; scopes?: string[] }
  }
  interface ToolSource {
    label?: string; tools?: string[]; table?: string; table_arg?: string; table_result?: string
    record_paths?: string[]; key_alias?: Record<string, string>; free_form_names?: boolean
  }
  interface Egress { restore_args?: string | boolean; audit_reveal?: boolean; categories?: string[] }
  interface WriteBack {
    key: string; restore_args: string; audit_reveal: boolean; categories: string[] | null; exceptions: string[]; sources: string[]
  }
  interface Removal extends Outcome { rules: string[]; write_back: string[]; grants: string[] }
  interface CheckedEntry {
    entry: string; where: string; hits: number; problem?: string
    status: 'masked' | 'empty' | 'unchecked' | 'no_table' | 'no_column' | 'no_match' | 'unreadable'
  }
  interface Mistake { file: string; line: number; problem: string; comment: { first: number; last: number } | null }
  interface Finding { rule_id: string; category: string; tier: string; reason: string }
  interface Settings {
    protection: { state: 'on' | 'nothing' | 'off' | 'broken'; rules: Record<string, string> }
    enabled: boolean; profiles: string[]; allow: string[]; vault_ttl_hours: number
    rules: Record<string, Rule>; data_sources: Record<string, ToolSource>; tool_egress: Record<string, Egress>
    available_profiles: Profile[]; category_labels: Record<string, string>; write_back_keys: Record<string, string[]>
    suggestion_endpoints: ('local' | 'remote')[]; poison: { reason: string; since: string } | null
  }
  interface CustomRule {
    id: string; category: string; label: string; kind: 'keyword' | 'regex'
    keywords: string[]; pattern: string | null; example: string; enabled: boolean
  }
  interface Suggestion {
    pattern: string | null; engine: 'local' | 'remote' | 'heuristic'; notes?: string[]
    checks: { value: string; kind: string; matched: boolean; ok: boolean }[]
  }
  interface Import extends Outcome {
    label: string; imported: number; categories: string[]; overwrites: boolean; replaces: string[]; renamed: Record<string, string>
    skipped: { rule_id: string; line?: number; reason: string }[]
  }
  interface Report { hits: (Finding & { pointer: string; token: string })[]; restored_ok: boolean }
  interface Model {
    installed: boolean; state: 'absent' | 'downloading' | 'ready' | 'loaded' | 'error'; size_bytes: number; own_model: boolean
    progress: { done_bytes: number; total_bytes: number } | null; error: string | null; reason: string | null
    platform_supported: boolean; p50_latency_ms: number | null
  }
  interface Database {
    name: string; label: string; driver: string; url: string; allowed_tables: string[]
    max_rows: number; timeout_ms: number; role: string; respect_privileges: boolean; problem?: string
  }
  interface Table { name: string; columns: { name: string; type: string }[] }
  interface Proposal { table: string; column: string; category: string; matched: number; sampled: number; rule_id: string; rule: Rule }
  interface Agent {
    id: string; display_name: string; reports_to: string; department: string
    db_sources: string[]; stale_db_sources: string[]; problem?: string
  }
  interface Delegation { enforced: boolean; policy: 'department' | 'hierarchy' | 'open'; allow: string[][]; findings: { fails: boolean; message: string }[] }
  interface LogEvent { ts: string; kind: string; detail?: string; event: string; who: string; target: string; category: string; reason: string; count: number }
  interface Activity {
    since: string; step_hours: number; series: number[]; hits: number; reveal_count: number; denial_count: number
    until: string; miss_count: number; by_event: Record<string, number>
    by_category: Record<string, number>; by_tool: Record<string, number>
    reveals: LogEvent[]; denials: LogEvent[]; damaged_lines: number
  }
  interface KnownValue { token: string; category: string; rule_id: string; value: string }
  interface TextFile { name: string; text: string; revision: string }

  interface Results {
    'redaction.get': Settings
    'redaction.update': Outcome
    'redaction.dry_run': Report
    'redaction.playground': { redacted: string; spans: (Finding & { start: number; end: number })[] }
    'redaction.custom_rules.list': { rules: CustomRule[] }
    'redaction.custom_rules.upsert': Outcome
    'redaction.custom_rules.remove': Outcome
    'redaction.custom_rules.set_enabled': Outcome
    'redaction.suggest_pattern': Suggestion
    'redaction.profiles.import': Import
    'redaction.profiles.set_enabled': Outcome
    'redaction.profiles.remove': Outcome
    'redaction.model.status': Model
    'redaction.model.install': object
    'redaction.model.cancel': object
    'redaction.model.remove': object
    'data_sources.upsert': Outcome
    'data_sources.remove': Removal
    'write_back.get': { tools: Record<string, WriteBack> }
    'field_rules.upsert': Outcome
    'field_rules.check': { entries: CheckedEntry[] }
    'db_sources.list': { sources: Database[]; rules: Record<string, string[]> }
    'db_sources.test': { tables: Table[]; warnings: string[] }
    'db_sources.upsert': Outcome
    'db_sources.remove': Removal
    'db_sources.tables': { tables: Table[] }
    'db_sources.propose': { proposals: Proposal[]; unsampled: string[] }
    'files.list': { files: { name: string; path: string; tool: string }[] }
    'files.columns': { table: string; columns: string[]; sheet: string; sheets: string[] }
    'agents.list': { agents: Agent[] }
    'agents.update': object
    'agents.remove': object
    'delegation.get': Delegation
    'delegation.set': object
    'sessions.list': { sessions: string[] }
    'values.list': { values: KnownValue[]; total: number }
    'values.allow': Outcome
    'values.erase': { erased: number }
    'activity.get': Activity
    'activity.events': { events: LogEvent[]; total: number }
    'config.check': { mistakes: Mistake[] }
    'config.get': { files: TextFile[] }
    'config.save': Outcome
  }
}
