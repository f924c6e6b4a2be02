package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"

	"dragnet/controllers/cluster"
	"dragnet/controllers/scan"
)

// connection holds the flags of a command that reads a cluster.
type connection struct{ kubeconfig, context string }

func (c *connection) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.context, "context", "", "the context of the kubeconfig (default: the current one)")
	addKubeconfigFlag(cmd, &c.kubeconfig)
}

func (c *connection) client(pageSize int) (*scan.Client, error) {
	klog.SetLogger(logr.Discard())
	config, err := cluster.LoadConfig(c.kubeconfig, c.context)
	if err != nil {
		return nil, err
	}
	return scan.NewClient(config, pageSize)
}

var namespaceFlags = []string{"managed-namespaces", "ignored-namespaces"}

// followInstallation leaves out the namespaces that the installed Deployment does, unless flags say which.
func (s *settings) followInstallation(cmd *cobra.Command, client *scan.Client) (notes []string, err error) {
	if slices.ContainsFunc(namespaceFlags, cmd.Flags().Changed) {
		return nil, nil
	}
	args, err := client.ServeArgs(cmd.Context(), s.SystemNamespace)
	if apierrors.IsForbidden(err) {
		ignored := strings.Join(s.IgnoredNamespaces, ", ")
		return []string{"Dragnet's Deployment may not be read, so it is taken to ignore " + ignored + "; see --ignored-namespaces"}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the cluster: %w", err)
	}
	return nil, s.followArgs(cmd, args)
}

// followArgs takes over namespaceFlags from the arguments of serve, as --flag=value or --flag value.
func (s *settings) followArgs(cmd *cobra.Command, args []string) (err error) {
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(arg, "-") && slices.Contains(namespaceFlags, name) {
			err = errors.Join(err, cmd.Flags().Set(name, value))
		}
	}
	return errors.Join(err, s.complete(cmd))
}
