// Package remote runs rules that are HTTP services.
//
// One call a name posts {"some_ent": ..., "raw": ...} and expects
// {"status": "pass|reject|get", "data": ...}. A batch call posts
// {"documents": [...], "items": [{"some_ent": ..., "document": 0}, ...]} and
// expects a list of such answers, in the order of the items.
package remote
