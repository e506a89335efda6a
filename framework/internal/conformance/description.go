package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

func (r *run) pluginChecks() []check {
	return []check{
		{name: "describes itself", run: r.describesItself, vital: true,
			fix: "Give a name, a version, a summary and kinds from " + strings.Join(config.Kinds, ", ") + "."},
		{name: "describes its options", run: r.describesOptions,
			fix: "Give each option a name of its own, a type, help, and a default within its limits."},
		{name: "accepts the options given", run: r.acceptsOptions, vital: true,
			fix: "Make the defaults valid, or set the options that it needs (--set OPTION=VALUE)."},
		{name: "validates any option", run: r.validatesOptions,
			fix: "Answer a bad option with a problem that names it, never with a crash."},
		{name: "exits with the host", run: r.exitsWithHost,
			fix: "Read standard input, and exit when it closes."},
	}
}

func (r *run) describesItself() error {
	d := r.description
	var faults []error
	for _, field := range [][2]string{
		{"name", d.Name}, {"version", d.Version}, {"summary", d.Summary}, {"kind", strings.Join(d.Kinds, "")},
	} {
		if strings.TrimSpace(field[1]) == "" {
			faults = append(faults, fmt.Errorf("it has no %s", field[0]))
		}
	}
	for _, kind := range d.Kinds {
		if !slices.Contains(config.Kinds, kind) {
			faults = append(faults, fmt.Errorf("%q is not a kind", kind))
		}
	}
	return errors.Join(faults...)
}

func (r *run) describesOptions() error {
	var faults []error
	if name, ok := repeated(r.description.Options, (*pluginpb.Option).GetName); ok {
		faults = append(faults, fmt.Errorf("two options are named %q", name))
	}
	for _, o := range r.description.Options {
		if err := r.optionFault(o); err != nil {
			faults = append(faults, fmt.Errorf("option %q: %w", o.Name, err))
		}
	}
	return errors.Join(faults...)
}

func (r *run) optionFault(o *pluginpb.Option) error {
	switch {
	case o.Name == "" || o.Name == "plugin" || strings.ContainsAny(o.Name, ".= "):
		return errors.New(`a config cannot set it: a name must not be empty or "plugin", nor hold a dot, a space or =`)
	case !slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object"}, o.Type):
		return fmt.Errorf("%q is not one of JSON Schema's types", o.Type)
	case strings.TrimSpace(o.Help) == "":
		return errors.New("it has no help")
	case o.DefaultJson == "" || o.DefaultJson == `""`:
		return nil
	case !json.Valid([]byte(o.DefaultJson)):
		return fmt.Errorf("its default %.60q is not JSON", o.DefaultJson)
	}
	_, err := config.Options(r.description, "its default", o.Name+"="+o.DefaultJson)
	return err
}

func (r *run) validate(options string) ([]*pluginpb.Problem, error) {
	p, err := r.process(&r.first)
	if err != nil {
		return nil, err
	}
	return p.Validate(r.ctx, options)
}

func (r *run) acceptsOptions() error {
	problems, err := r.validate(r.options)
	for _, problem := range problems {
		err = errors.Join(err, errors.New(strings.TrimPrefix(problem.Option+": "+problem.Message, ": ")))
	}
	return err
}

// validatesOptions tries the edges of what the host lets through. The plugin may refuse any of them.
func (r *run) validatesOptions() error {
	for _, o := range r.description.Options {
		for _, value := range edgeValues(o) {
			setting := o.Name + "=" + value
			options, err := config.Options(r.description, "", append(slices.Clone(r.Settings), setting)...)
			if err != nil {
				continue
			}
			problems, err := r.validate(options)
			if err != nil {
				return fmt.Errorf("with %s: %w", setting, err)
			}
			if slices.ContainsFunc(problems, func(p *pluginpb.Problem) bool { return p.Message == "" }) {
				return fmt.Errorf("with %s it reports a problem that has no message", setting)
			}
		}
	}
	return nil
}

func edgeValues(o *pluginpb.Option) []string {
	values := []string{"0", "-1", "true", "false", `""`, "[]", "{}", fmt.Sprint(o.GetMin()), fmt.Sprint(o.GetMax())}
	for _, choice := range o.Choices {
		values = append(values, fmt.Sprintf("%q", choice))
	}
	return values
}

func (r *run) exitsWithHost() error {
	if len(r.Command.Args) == 0 {
		return skipped("it runs inside the test; sdk.Serve sees to this")
	}
	return supervisor.Orphan(r.ctx, r.Command, r.patience)
}
