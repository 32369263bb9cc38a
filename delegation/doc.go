// Package delegation decides who may give work to whom in a team of agents.
//
// Build an [Org] from the agents and a [Config], in code or with [ParseChart]
// and [ParseConfig]. It answers three questions, and touches no file to do so:
// [Org.Check] for giving work, [Org.Visible] for who may know of whom, and
// [Org.CheckPlacement] for changing the chart.
//
// A [Gate] asks the first on each tool call that gives work, and logs denials.
// Call [Gate.Dispatch] just before queued work starts, since the chart may have
// changed while it waited.
//
// The gate believes the id that the host puts in a call. Where an agent's own
// process names itself, give it an [IdentityToken] and use [VerifyIdentity].
package delegation
