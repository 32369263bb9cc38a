package sqltext

import (
	"slices"
	"strings"
)

// Pure reports whether a built-in function works on its arguments alone, or
// the clock: it reads no table, file or setting, and changes nothing.
func (d Dialect) Pure(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(everywhere, name) || slices.Contains(only[d], name)
}

// everywhere has the pure functions of all engines, and only those of each alone.
var everywhere = strings.Fields(`
	count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp bit_and bit_or bit_xor
	median percentile_cont percentile_disc string_agg group_concat grouping
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
	abs sign round ceil ceiling floor trunc mod pow power sqrt exp ln log log2 log10 pi random
	sin cos tan cot asin acos atan atan2 sinh cosh tanh degrees radians
	coalesce nullif ifnull if greatest least
	length char_length character_length octet_length bit_length lower upper trim ltrim rtrim substr substring
	replace concat concat_ws left right lpad rpad repeat reverse position instr ascii chr char format md5 hex unhex
	regexp_like regexp_replace regexp_substr regexp_instr
	now date time timestamp current_date current_time current_timestamp extract timediff version
	json_array json_object json_extract json_type json_valid json_quote json_array_length json_each`)

var only = map[Dialect][]string{
	Postgres: strings.Fields(`
		bool_and bool_or every any_value array_agg mode corr covar_pop covar_samp regr_slope regr_intercept regr_r2
		cbrt div gcd lcm scale trim_scale width_bucket num_nulls num_nonnulls
		btrim initcap overlay strpos split_part starts_with translate normalize is_normalized to_hex encode decode
		convert_to convert_from quote_ident quote_literal like_escape similar_to_escape sha256 gen_random_uuid
		regexp_match regexp_matches regexp_count regexp_split_to_array regexp_split_to_table string_to_array string_to_table
		to_char to_date to_number to_timestamp date_trunc date_part date_bin age timezone overlaps isfinite
		make_date make_time make_timestamp make_timestamptz make_interval justify_days justify_hours justify_interval
		clock_timestamp statement_timestamp transaction_timestamp
		generate_series generate_subscripts unnest cardinality array_length array_lower array_upper array_position
		array_positions array_append array_prepend array_cat array_remove array_replace array_to_string
		to_json to_jsonb row_to_json array_to_json json_agg jsonb_agg json_object_agg jsonb_object_agg
		json_build_object jsonb_build_object json_build_array jsonb_build_array json_typeof jsonb_typeof
		jsonb_array_length json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text
		json_each_text jsonb_each jsonb_each_text json_object_keys jsonb_object_keys json_extract_path jsonb_extract_path
		json_extract_path_text jsonb_extract_path_text jsonb_path_query jsonb_path_query_first jsonb_path_query_array
		jsonb_path_exists jsonb_pretty jsonb_set jsonb_strip_nulls
		to_tsvector to_tsquery plainto_tsquery websearch_to_tsquery ts_rank
		int4range int8range numrange daterange tsrange tstzrange isempty host masklen network pg_typeof current_database`),
	MySQL: strings.Fields(`
		std any_value json_arrayagg json_objectagg truncate rand conv bin oct crc32 isnull nvl cast convert
		lcase ucase mid locate substring_index space strcmp field elt find_in_set soundex ord sha1 sha2 to_base64 from_base64 uuid
		curdate curtime sysdate utc_date utc_time utc_timestamp year quarter month monthname week weekday weekofyear yearweek
		day dayname dayofmonth dayofweek dayofyear hour minute second microsecond last_day makedate maketime
		date_add date_sub adddate subdate addtime subtime datediff timestampadd timestampdiff period_add period_diff
		date_format time_format str_to_date from_unixtime unix_timestamp to_days from_days to_seconds
		time_to_sec sec_to_time convert_tz
		json_unquote json_value json_query json_keys json_length json_contains json_contains_path json_search json_table
		inet_aton inet_ntoa bin_to_uuid uuid_to_bin database quote insert nvl2 get_format`),
	SQLite: strings.Fields(`
		total iif acosh asinh atanh typeof like glob printf unicode quote likely unlikely likelihood sqlite_version
		datetime julianday strftime unixepoch json json_tree json_group_array json_group_object json_patch -> ->>`),
}

// Calls returns the names that a MySQL statement could be calling, as written.
func (ts Tokens) Calls() (names []string) {
	for i, t := range ts {
		if !t.IsName() || !ts.At(i+1).Is("(") {
			continue
		}
		switch end := ts.Closing(i + 1); {
		case ts.At(i - 1).Is("."):
			names = append(names, ts.At(i-2).Text+"."+t.Text)
		case ts.At(end+1).Is("as") && ts.At(end+2).Is("("): // the columns of a WITH
		case ts.At(i - 1).Is("as"): // a type, or the columns of a subquery
		case t.Kind == Quoted || !t.Is(beforeBracket...):
			names = append(names, t.Text)
		}
	}
	return names
}

// beforeBracket has the keywords and types that a bracket may follow without being a call.
var beforeBracket = strings.Fields(`
	select distinct all from join on using where and or xor not in exists any some as by having over union except intersect
	case when then else between like rlike regexp is div interval row values lateral partition group match against columns
	index key separator decimal numeric varchar binary datetime float double`)
