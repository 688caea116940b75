package js

import (
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
)

// branch is either for two outcomes of a condition. It notes keys that stand in for one another.
func (e *evaluator) branch(a, b value) value {
	v := either(a, b)
	if a.Has(flow.Key) && b.Has(flow.Key) && v.Text == flow.Hole && len(v.Origins) > min(len(a.Origins), len(b.Origins)) {
		for _, o := range v.Origins {
			if o.Kind == flow.Key {
				e.all.picked[o.Name] = true
			}
		}
	}
	return v
}

// forService narrows a choice of keys to those named after the service at url, if there are
// any: code that picks one of several keys picks the service by the same condition.
func (e *evaluator) forService(url string, sent flow.Value) flow.Value {
	picked := func(o flow.Origin) bool { return o.Kind == flow.Key && e.all.picked[o.Name] }
	if !slices.ContainsFunc(sent.Origins, picked) {
		return sent
	}
	_, host, _ := strings.Cut(url, "://")
	host, _, _ = strings.Cut(host, "/")
	labels := strings.Split(host, ".")
	named := func(o flow.Origin) bool {
		service, _, _ := strings.Cut(strings.ToLower(o.Name), "_")
		return picked(o) && len(labels) > 1 && labels[len(labels)-2] == service
	}
	if slices.ContainsFunc(sent.Origins, named) {
		sent.Origins = slices.DeleteFunc(slices.Clone(sent.Origins), func(o flow.Origin) bool { return picked(o) && !named(o) })
	}
	return sent
}

// usesKey reports whether an unknown call makes a client or a signature, which use a key
// and do not hand it back. The result of any other call is taken to hold its arguments.
func usesKey(c *call) bool {
	name := strings.ToLower(c.name)
	if flow.ContainsAny(name, "client", "wallet", "account", "keypair", "sign", "hmac", "stripe", "twilio") {
		return true
	}
	if !c.create && !strings.HasPrefix(name, "create") {
		return false
	}
	return flow.ContainsAny(name, "api", "sdk", "bot", "ai") || slices.ContainsFunc(c.args, func(arg value) bool {
		_, ok := arg.option("apiKey", "auth", "token", "accessToken", "credentials", "privateKey")
		return ok
	})
}

// namesKey reports whether a client's property is one that holds the key it was made with.
func namesKey(property string) bool {
	property = strings.ToLower(property)
	return property != "publickey" && (strings.HasSuffix(property, "key") || strings.HasSuffix(property, "token") ||
		flow.Listed(" auth secret credentials config options _options ", property))
}
