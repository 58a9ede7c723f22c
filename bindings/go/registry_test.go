package sig_test

import (
	"os"
	"strings"
	"testing"

	"libsig.example/sig"
)

func TestADeclarationComesBackWhole(t *testing.T) {
	h := newHost(t).source(nil)
	declaration := sig.Declaration{
		Name: heap("patch"), Description: strings.Repeat("long ", 500), Schema: heap(`{ "type" : "object" }`),
		Effect: sig.EffectWrite, Access: sig.AccessAdmin, Idempotent: true, Freeform: true,
		IgnoredArguments: []string{heap("/reason"), heap("/why")},
	}
	check(h.registry.Register(declaration, nil))
	equal(t, must(h.registry.Get("patch")), sig.Entry{Declaration: declaration})
	equal(t, must(h.registry.Get("pay")).Source, "remote")
	fails(t, errorOf(h.registry.Get("missing")), sig.ErrNotFound)

	equal(t, must(h.registry.Len()), 3)
	fails(t, h.registry.Unregister("pay"), sig.ErrOwnedBySource)
	check(h.registry.UnregisterSource("remote"))
	equal(t, must(h.registry.Len()), 1)
}

func TestFilters(t *testing.T) {
	registry := newHost(t).registry
	for _, access := range []sig.Access{sig.AccessOpen, sig.AccessRead, sig.AccessWrite, sig.AccessAdmin} {
		check(registry.Register(sig.Declaration{Name: access.String(), Access: access}, nil))
	}
	check(registry.Register(declare("poll", sig.EffectPoll), nil))
	for want, filter := range map[string]sig.Filter{
		"open poll":            {},
		"open poll read":       {Mode: sig.ModeReadOnly},
		"admin open poll read": {Mode: sig.ModeReadOnly, IsAdmin: true},
		"open write":           {Mode: sig.ModeFull, Allow: []string{heap("*e*")}, Deny: []string{heap("r*")}},
		"poll":                 {Effects: []sig.Effect{sig.EffectRead, sig.EffectPoll}},
	} {
		view := must(registry.View(filter))
		equal(t, strings.Join(each(must(view.Tools()), func(tool sig.Entry) string { return tool.Name }), " "), want)
		view.Close()
	}
	fails(t, errorOf(registry.View(sig.Filter{Mode: 9})), sig.ErrInvalidArgument)
}

func TestTheCacheOfViews(t *testing.T) {
	registry := must(sig.NewRegistry(&sig.RegistryOptions{ViewCacheSize: 3}))
	defer registry.Close()
	cached := func(filters ...sig.Filter) int {
		for _, filter := range filters {
			check(closeAfter(registry.View(filter)))
		}
		return must(registry.CachedViews())
	}
	equal(t, cached(sig.Filter{AgentID: "a"}, sig.Filter{AgentID: "a"}), 1)
	equal(t, cached(sig.Filter{AgentID: "a", Binding: ptr[uint32](0)}), 2)
	equal(t, cached(sig.Filter{AgentID: "b"}, sig.Filter{AgentID: "c"}), 3)
	check(registry.ClearAgentViews("b"))
	equal(t, cached(), 2)
	check(registry.ClearViews())
	equal(t, cached(), 0)
	fails(t, errorOf(sig.NewRegistry(&sig.RegistryOptions{ViewCacheSize: -1})), sig.ErrInvalidArgument)
}

func TestValidation(t *testing.T) {
	h := newHost(t)
	registry, err := sig.NewRegistry(&sig.RegistryOptions{ValidateArguments: true})
	// The schema option is off by default. If this guess is wrong, the test fails.
	if os.Getenv("LIBSIG_SCHEMA") != "ON" {
		fails(t, err, sig.ErrUnsupported)
		return
	}
	defer must(registry, err).Close()
	check(registry.Register(sig.Declaration{Name: "t", Schema: `{"required":["path"]}`}, sig.ToolFunc(echo)))
	view := must(registry.All())
	defer view.Close()
	outcome := must(h.conversation.Dispatch(background, view, calls(`t {"path":1}`, "t {}"), nil))
	equal(t, statuses(outcome), "ok refused")
	equal(t, outcome.Calls[1].Refusal, sig.RefusalInvalidArguments)
	contains(t, outcome.Results[1].Text, "path")
}
