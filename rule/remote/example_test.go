package remote_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/guiyi/guiyi/rule"
	"github.com/guiyi/guiyi/rule/remote"
)

func ExampleConnect() {
	crm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"status": "get", "data": "E01"}`)
	}))

	// A waterfall does this for each of its rules, given Connect as rule.Config.HTTP.
	service, err := remote.Connect(rule.Spec{HTTP: crm.URL})
	if err != nil {
		log.Fatal(err)
	}
	answers := make([]rule.Answer, 1)
	err = service.Ask(context.Background(), []rule.Question{{Name: "澜动"}}, answers)
	crm.Close()
	fmt.Println(answers[0].Status, answers[0].Data, err)
	// Output: get E01 <nil>
}
