// Package filesrc reads local files for an agent: text, tables (CSV, workbooks,
// JSON, Parquet) and documents (mail, PDF, Word, PowerPoint, HTML). Column rules
// fire on them however they were saved, and what cannot be inspected is withheld.
//
// A [Fence] says which folders may be read. [Tools] offers them as file_list,
// file_read, csv_read and xlsx_read, for mcpwire's server or a tool loop of your
// own. Package filequery adds SQL across files. Rules reach the tools through
// the data source "files", whose tables are file names:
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
