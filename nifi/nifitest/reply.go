package nifitest

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

const (
	plainText = "text/plain"
	jsonText  = "application/json"
	// Errors from in front of the API, and pages, name their character set.
	filterText = "text/plain;charset=iso-8859-1"
	htmlText   = "text/html;charset=iso-8859-1"
)

type reply struct {
	status      int
	contentType string
	body        string
	header      http.Header // beyond Content-Type and Date
}

// object is a JSON object that is too small or too rare to deserve a type.
type object map[string]any

func success(status int, entity any) *reply {
	body, err := json.Marshal(entity)
	if err != nil {
		return unexpected()
	}
	return &reply{status: status, contentType: jsonText, body: string(body)}
}

func ok(entity any) *reply { return success(http.StatusOK, entity) }

func failure(status int, format string, args ...any) *reply {
	return &reply{status: status, contentType: plainText, body: fmt.Sprintf(format, args...)}
}

func unexpected() *reply {
	return failure(http.StatusInternalServerError, "An unexpected error has occurred. Please check the logs for additional details.")
}

func (r *reply) as(contentType string) *reply {
	r.contentType = contentType
	return r
}

func (r *reply) headers() http.Header {
	header := http.Header{"Date": {time.Now().UTC().Format(http.TimeFormat)}}
	if r.contentType != "" {
		header.Set("Content-Type", r.contentType)
	}
	for name, values := range r.header {
		header[name] = values
	}
	return header
}

func timestamp(t time.Time) string { return t.UTC().Format("01/02/2006 15:04:05 MST") }

func timeOfDay(t time.Time) string { return t.UTC().Format("15:04:05 MST") }

// formatCount writes 1234 as "1,234".
func formatCount(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// formatSize writes a size as NiFi does, such as "9.77 MB" or "1,000 KB".
func formatSize(bytes int64) string {
	size, unit := float64(bytes), "bytes"
	for _, larger := range []string{"KB", "MB", "GB", "TB"} {
		if size <= 1024 {
			break
		}
		size, unit = size/1024, larger
	}
	hundredths := int64(math.Round(size * 100))
	fraction := strconv.FormatFloat(float64(hundredths%100)/100, 'f', -1, 64)[1:]
	return formatCount(hundredths/100) + fraction + " " + unit
}
