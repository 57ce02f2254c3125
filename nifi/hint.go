package nifi

import "errors"

// Hint returns the fix for a failed request, or "" if none is known. The
// error's text has it too; this is for showing the two apart.
func Hint(err error) string {
	if err == nil {
		return ""
	}
	if refusal, ok := errors.AsType[*APIError](err); ok {
		return refusal.Hint
	}
	return diagnoseSilence(err).hint
}
