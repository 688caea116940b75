package gateway

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strconv"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
)

// reportViews serves the reports, by path.
func reportViews() map[string]view {
	return map[string]view{
		"/v1/view/table": func(snap *catalog.Snapshot, _ *http.Request) (any, error) { return TableOf(snap), nil },
		"/v1/view/check": func(snap *catalog.Snapshot, r *http.Request) (any, error) {
			return CheckOf(snap, r.FormValue("rows") == "true"), nil
		},
		"/v1/view/info": func(snap *catalog.Snapshot, r *http.Request) (any, error) { return InfoOf(snap, r.FormValue("name")) },
		"/v1/view/why": func(snap *catalog.Snapshot, r *http.Request) (any, error) {
			return WhyOf(snap, r.FormValue("name")), nil
		},
	}
}

// ViewList is [catalog.Snapshot.List] on the gateway.
func (c *Client) ViewList(ctx context.Context, agentID string, onlyOffered bool) (catalog.Listing, error) {
	return getReport(ctx, c, "/v1/skills", url.Values{"agent": {agentID}, "eligible": {strconv.FormatBool(onlyOffered)}},
		func(l catalog.Listing) bool { return l.Skills != nil && l.WorkspaceDir != "" })
}

// ViewTable is [TableOf] on the gateway.
func (c *Client) ViewTable(ctx context.Context, agentID string) (Table, error) {
	return getReport(ctx, c, "/v1/view/table", url.Values{"agent": {agentID}}, func(t Table) bool { return t.Root != "" })
}

// ViewCheck is [CheckOf] on the gateway.
func (c *Client) ViewCheck(ctx context.Context, agentID string, withRows bool) (Check, error) {
	return getReport(ctx, c, "/v1/view/check", url.Values{"agent": {agentID}, "rows": {strconv.FormatBool(withRows)}},
		func(c Check) bool { return c.AgentID != "" })
}

// ViewInfo is [InfoOf] on the gateway.
func (c *Client) ViewInfo(ctx context.Context, agentID, name string) (Info, error) {
	return getReport(ctx, c, "/v1/view/info", url.Values{"agent": {agentID}, "name": {name}}, func(i Info) bool { return i.State != "" })
}

// ViewWhy is [WhyOf] on the gateway.
func (c *Client) ViewWhy(ctx context.Context, agentID, name string) (catalog.Explanation, error) {
	return getReport(ctx, c, "/v1/view/why", url.Values{"agent": {agentID}, "name": {name}},
		func(x catalog.Explanation) bool { return x.Agent != "" })
}

// getReport gives a report whose text, like a local one's, holds no control
// characters. isReport tells it from some other server's JSON.
func getReport[T any](ctx context.Context, c *Client, path string, query url.Values, isReport func(T) bool) (T, error) {
	report, err := get[T](ctx, c, path, query)
	if e, ok := errors.AsType[*Error](err); ok {
		cleanText(reflect.ValueOf(e))
		e.Message, e.Next = text.Line(e.Message), text.Line(e.Next)
	}
	if err == nil && !isReport(report) {
		err = errorf(0, "%s did not answer as a knack gateway does", c.URL)
	}
	cleanText(reflect.ValueOf(&report))
	return report, err
}

// cleanText cleans every string in v, so that a field added later cannot be forgotten.
func cleanText(v reflect.Value) {
	cleaned := func(v reflect.Value) reflect.Value {
		settable := reflect.New(v.Type()).Elem()
		settable.Set(v)
		cleanText(settable)
		return settable
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(text.Clean(v.String()))
	case reflect.Pointer:
		cleanText(v.Elem())
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(cleaned(v.Elem()))
		}
	case reflect.Slice:
		for i := range v.Len() {
			cleanText(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				cleanText(v.Field(i))
			}
		}
	case reflect.Map:
		if !v.IsNil() {
			clean := reflect.MakeMapWithSize(v.Type(), v.Len())
			for key, value := range v.Seq2() {
				clean.SetMapIndex(cleaned(key), cleaned(value))
			}
			v.Set(clean)
		}
	}
}
