package dialect

import (
	"maps"
	"regexp"
	"strings"
)

// A client may run an MCP tool whatever its arguments are, so a refused call of one also
// gets a name that no tool has. A stream gives the name first, and so waits for the verdict.

// RefusedPrefix stands before the name of a refused call.
const RefusedPrefix = "refused__"

// mayBeRenamed leaves out the tools that have no server. Their arguments can take minutes
// to come, in which a stream must not fall silent.
func (r *restorer) mayBeRenamed(call Call) bool { return r.target.RewritesCalls && call.Server != "" }

// renameIfRefused changes the name in some JSON that holds a call whose arguments have been decided.
func (r *restorer) renameIfRefused(json []byte, call Call) []byte {
	if !r.mayBeRenamed(call) || !r.refused[call.ID] {
		return json
	}
	name := regexp.MustCompile(`("name"\s*:\s*")([^"]*` + regexp.QuoteMeta(call.Tool) + `")`)
	return name.ReplaceAll(json, []byte("${1}"+RefusedPrefix+"${2}"))
}

// wholeCall restores the arguments that a call has at one of some paths.
func (r *restorer) wholeCall(json []byte, call Call, paths ...string) []byte {
	return r.renameIfRefused(editAt(json, r.arguments(call), paths...), call)
}

// A heldEvent waits for the verdict on a call.
type heldEvent struct {
	event
	// names are the calls that the event announces.
	names []Call
}

// await holds the stream from the event in hand on, until the lane with a key has ended.
func (s *stream) await(key string, call Call) {
	if s.mayBeRenamed(call) {
		s.awaited[key] = true
		s.announced = append(s.announced, call)
	}
}

func (s *stream) stopAwaiting(prefix string) {
	maps.DeleteFunc(s.awaited, func(key string, _ bool) bool { return strings.HasPrefix(key, prefix) })
}

// send writes an event that announces some calls, after any that were held.
func (s *stream) send(e event, names []Call) {
	isKeepAlive := e.data == nil || e.name == "ping"
	if len(s.held) == 0 && names == nil || isKeepAlive {
		s.frames.write(&s.out, e)
		return
	}
	s.held = append(s.held, heldEvent{e, names})
	s.heldBytes += len(e.data)
	if s.heldBytes > s.options.MaxBytes {
		s.err = errCallTooLarge
	}
	s.release()
}

func (s *stream) release() {
	if len(s.awaited) > 0 || s.err != nil {
		return
	}
	for _, held := range s.held {
		for _, call := range held.names {
			held.data = s.renameIfRefused(held.data, call)
		}
		s.frames.write(&s.out, held.event)
	}
	s.held = nil
	s.heldBytes = 0
}
