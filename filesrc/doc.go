// Package filesrc reads local text, CSV and spreadsheet files for an agent, so
// that column rules fire on them however they were saved.
//
// A [Fence] says which folders may be read. [Tools] offers them as file_read,
// csv_read and xlsx_read, for mcpwire's server or a tool loop of your own. Rules
// reach them through the data source "files", whose tables are file names:
//
//	[redaction.rules.customers]
//	type = "db_field"
//	source = "files"
//	fields = ["customers.csv.name"]
//	category = "CUSTOMER"
//
// [Fence.ReadText] and [Fence.ReadTable] are the same readers as functions. What
// they return is not yet redacted: pass its JSON to the session's AfterCall.
//
// [Hint] is a sentence to put after an attachment's path, which steers an agent
// to these tools.
package filesrc
