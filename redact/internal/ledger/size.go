package ledger

// Size counts the values in the session's own log, as the limit on a session does.
func (t *Txn) Size() int { return t.own.ledger.byHash.Len() }
