package supervisor

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

func TestCheckDiscovery(t *testing.T) {
	const split = `{"dims": 2, "vertices": [{"parent": 0}], "mixes": [[1], []]}`
	for reply, want := range map[string]string{
		`{}`:                        "",
		`{"groups": [{"size": 2}]}`: "",
		`{"groups": [{"size": 1}], "assignments": [0, -1]}`:             "",
		`{"polytopes": [{"dims": 1, "vertices": [{}]}, ` + split + `]}`: "",

		`{"assignments": [-1]}`:                                                  "1 assignments for 2",
		`{"groups": [{"size": 1}], "assignments": [0, 1]}`:                       "assigned to group 1",
		`{"groups": [{"size": 1}], "assignments": [0, 0]}`:                       "has the size 1",
		`{"groups": [{"size": -1}]}`:                                             "has the size -1",
		`{"polytopes": [{"dims": 1}]}`:                                           "0 vertices",
		`{"polytopes": [{"dims": 1, "vertices": [{"share": 40}]}]}`:              "share 40",
		`{"polytopes": [{"dims": 1, "vertices": [{"parent": 0}]}]}`:              "the parent 0",
		`{"polytopes": [{"dims": 2, "vertices": [{"coordinates": [1]}]}]}`:       "1 coordinates in 2",
		`{"polytopes": [{"dims": 1, "vertices": [{}], "mixes": [[1]]}]}`:         "1 mixes for 2",
		`{"polytopes": [{"dims": 1, "vertices": [{}], "mixes": [[1], [1, 0]]}]}`: "2 weights for 1",
		`{"polytopes": [{"dims": 1, "vertices": [{"ancestors": [0]}]}]}`:         "the ancestors [0]",
		`{"picture": {"hull": [{}]}}`:                                            "needs two coordinates",
		`{"picture": {"simplex": [{"coordinates": [1e308, 0]}]}}`:                "needs two coordinates",
	} {
		var found nlu.Discovery
		if err := json.Unmarshal([]byte(reply), &found); err != nil {
			t.Fatal(err)
		}
		err := checkDiscovery(&found, 2)
		if printed, _ := json.Marshal(found); want == "" && (err != nil || strings.Contains(string(printed), "null")) {
			t.Errorf("%s gives %s, %v", reply, printed, err)
		}
		if want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %v, want %q", reply, err, want)
		}
	}
}
