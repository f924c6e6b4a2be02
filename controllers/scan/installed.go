package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/rules"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// ServeArgs returns the arguments of Dragnet's Deployment, or none if it is not installed.
func (c *Client) ServeArgs(ctx context.Context, systemNamespace string) (args []string, err error) {
	deployment, err := c.api.Get(ctx, appsv1.SchemeGroupVersion.WithResource("deployments"), systemNamespace, v1beta1.InstallationName)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	for _, container := range deployment.Value.Get("spec", "template", "spec", "containers").Members() {
		if given := container.Value.Get("args"); given.At(0).Text() == "serve" {
			for _, arg := range given.Members() {
				args = append(args, arg.Value.Text())
			}
		}
	}
	return args, nil
}

// InstalledRules returns the cluster's rules that can concern the scan. One that cannot be read or
// compiled, or that Dragnet has stopped, leaves a gap.
func (r *Reader) InstalledRules(ctx context.Context) (compiled []*rule.Rule, err error) {
	modRules := kube.API{Resource: kube.ModRules, Version: v1beta1.GroupVersion.Version}
	sources := []source{{modRules, r.namespace}}
	if r.namespace != "" {
		sources = append(sources, source{modRules, r.settings.SystemNamespace})
	}
	var refusals []error
	for _, from := range sources {
		err := r.client.pages(ctx, from, func(p cluster.Page) error {
			for _, item := range p.Items {
				var stored rules.Stored
				if err := json.Unmarshal(item, &stored); err != nil {
					return err
				}
				if reason := stored.StopReason(); reason != "" {
					r.gap("the rule "+stored.Namespace+"/"+stored.Name, errors.New("it has no effect: "+reason))
				} else if valid, faults := stored.Compile(r.settings.SystemNamespace); valid != nil {
					compiled = append(compiled, valid)
				} else {
					r.gap("the rule "+stored.Namespace+"/"+stored.Name, faults.ToAggregate())
				}
			}
			return nil
		})
		if err != nil && !apierrors.IsNotFound(err) {
			r.add(from.gap(from.String(), err))
			refusals = append(refusals, err)
		}
	}
	switch {
	case len(compiled) > 0 || len(refusals) == 0 && len(r.Gaps()) > 0:
		return r.withExceptions(ctx, compiled, sources), nil
	case len(refusals) > 0:
		return nil, fmt.Errorf("cannot list the installed rules: %w", refusals[0])
	}
	return nil, errors.New("no ModRule is installed: name a file or folder of them with -r")
}

// withExceptions gives the rules their ModRuleExceptions, from the namespaces of sources.
func (r *Reader) withExceptions(ctx context.Context, compiled []*rule.Rule, sources []source) []*rule.Rule {
	if !slices.ContainsFunc(compiled, func(each *rule.Rule) bool { return each.Scope.System }) {
		return compiled
	}
	var exceptions []*rule.Exception
	for _, from := range sources {
		from.Resource = kube.ModRuleExceptions
		err := r.client.pages(ctx, from, func(p cluster.Page) error {
			for _, item := range p.Items {
				var stored rules.StoredException
				if err := json.Unmarshal(item, &stored); err != nil {
					return err
				}
				if valid, _ := stored.Compile(r.settings.SystemNamespace); valid != nil && stored.StopReason() == "" {
					exceptions = append(exceptions, valid)
				}
			}
			return nil
		})
		if apierrors.IsForbidden(err) {
			r.Notes = append(r.Notes, from.String()+" may not be listed, so what they spare counts as a violation")
		} else if client.IgnoreNotFound(err) != nil {
			r.gap(from.String(), err)
		}
	}
	return rule.ApplyExceptions(compiled, exceptions)
}
