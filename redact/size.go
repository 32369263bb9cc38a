package redact

import "context"

// Size returns how many values the session holds, and how many it may hold
// before [ErrSessionFull]. The owner's cross-session values are not counted.
func (s *Session) Size(ctx context.Context) (values, limit int, err error) {
	e, err := s.engine()
	if err != nil {
		return 0, 0, err
	}
	txn, err := s.lock(ctx, e)
	if err != nil {
		return 0, 0, err
	}
	defer txn.End()
	values, err = txn.Size()
	if err != nil {
		return 0, 0, err
	}
	return values, e.rules.Limits.MaxValues, nil
}
