package ledger

// Size counts the values in the session's own log, as the limit on a session does. It reads the whole log.
func (t *Txn) Size() (int, error) {
	t.fetchAll(t.own.ledger)
	return t.own.ledger.byHash.Len(), t.err
}
