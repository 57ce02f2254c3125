package aws

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
)

type healthDetail struct {
	ARN      string `json:"eventArn"`
	Service  string `json:"service"`
	Category string `json:"eventTypeCategory"`
	Code     string `json:"eventTypeCode"`
	Status   string `json:"statusCode"`
	Start    string `json:"startTime"`
	Entities []struct {
		Value  string `json:"entityValue"`
		Status string `json:"status"`
	} `json:"affectedEntities"`
}

// healthNotices gives each instance a notice of its own. The pages of one event
// need no joining, since an instance that a page leaves out is not withdrawn.
func healthNotices(data []byte, issued time.Time) ([]notice.Notice, error) {
	detail, err := decode[healthDetail](data)
	if err != nil || detail.Service != "EC2" || detail.Category != "scheduledChange" {
		return nil, err
	}
	if detail.ARN == "" {
		return nil, errors.New("the Health event has no eventArn")
	}
	start, err := parseTime(detail.Start)
	if err != nil && detail.Status != "closed" { // a withdrawal needs no time
		return nil, fmt.Errorf("startTime of the Health event: %w", err)
	}
	var notices []notice.Notice
	for _, entity := range detail.Entities {
		instance := entity.Value
		if _, id, isARN := strings.Cut(instance, ":instance/"); isARN {
			instance = id
		}
		if !instanceID.MatchString(instance) {
			continue
		}
		n := maintenanceNotice(detail.ARN, detail.Code, start)
		n.Machine, n.Time = instance, issued
		if detail.Status == "closed" || entity.Status == "RESOLVED" {
			n.Kind = notice.KindWithdrawal
		}
		notices = append(notices, n)
	}
	return notices, nil
}

func maintenanceID(event string) string { return "maintenance/" + event }

// maintenanceNotice goes by the words of a code, which the metadata and Health
// spell differently. One that AWS adds later is at least reported.
func maintenanceNotice(id, code string, start time.Time) notice.Notice {
	n := notice.Notice{Kind: notice.KindAdvisory, ID: maintenanceID(id), Cause: "maintenance " + code, Deadline: start}
	for word := range strings.FieldsFuncSeq(strings.ToLower(code), func(r rune) bool { return r == '-' || r == '_' }) {
		switch word {
		case "retirement", "stop", "termination":
			n.Kind = notice.KindTermination
			return n
		case "reboot", "maintenance":
			n.Kind = notice.KindReboot
		}
	}
	return n
}
