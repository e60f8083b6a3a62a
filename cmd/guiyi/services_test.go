package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// ruleService is a user's HTTP rule, in both forms. Its first call of /flaky fails.
func ruleService() http.Handler {
	type question struct {
		Name     string `json:"some_ent"`
		Raw      string `json:"raw"`
		Document int    `json:"document"`
	}
	type answer struct {
		Status string `json:"status"`
		Data   string `json:"data,omitempty"`
	}
	judge := func(name, raw string) answer {
		switch {
		case name == "岫鸰" && raw == "岫鸰公司在绍兴":
			return answer{Status: "get", Data: "E07"}
		case name == "前东家":
			return answer{Status: "get", Data: "不在名录的公司"}
		case name == "公司宿舍":
			return answer{Status: "get", Data: "C3-502"}
		case name == "演示鸰":
			return answer{Status: "reject"}
		}
		return answer{Status: "pass"}
	}
	var hasFailed atomic.Bool
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			question
			Documents []string   `json:"documents"`
			Items     []question `json:"items"`
		}
		switch {
		case r.Header.Get("Authorization") != "Bearer open-sesame":
			w.WriteHeader(http.StatusUnauthorized)
		case json.NewDecoder(r.Body).Decode(&call) != nil:
			w.WriteHeader(http.StatusBadRequest)
		case r.URL.Path == "/down", r.URL.Path == "/flaky" && !hasFailed.Swap(true):
			w.WriteHeader(http.StatusServiceUnavailable)
		case call.Items == nil:
			_ = json.NewEncoder(w).Encode(judge(call.Name, call.Raw))
		default:
			var answers []answer
			for _, item := range call.Items {
				answers = append(answers, judge(item.Name, call.Documents[item.Document]))
			}
			_ = json.NewEncoder(w).Encode(answers)
		}
	})
}

func TestServiceScripts(t *testing.T) {
	testscript.Run(t, scriptParams("testdata/services", func(env *testscript.Env) {
		server := httptest.NewServer(ruleService())
		env.Defer(server.Close)
		for name, keys := range map[string]string{"single": "/", "batch": "/flaky, batch: 2", "down": "/down, retries: 1"} {
			rules := "rules: [{name: crm, token_env: CRM_TOKEN, http: " + server.URL + keys + "}]"
			if err := os.WriteFile(filepath.Join(env.WorkDir, name+".yaml"), []byte(rules), 0o600); err != nil {
				env.T().Fatal(err)
			}
		}
	}))
}
