// Image packs static Linux binaries of Dragnet into a container image, with no container engine. The Makefile runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const usage = `usage: image -name NAME [-version V] [-revision R] COMMAND, where COMMAND is one of
  check               check the name
  push BINARY...      push one image for all the binaries' architectures
  save DIR BINARY...  write an archive for each architecture, which "docker load" reads
  rootfs DIR BINARY   write the image's files`

func main() {
	var about release
	image := flag.String("name", "", "the image's name, with its registry and tag")
	flag.StringVar(&about.version, "version", "dev", "the version, for the labels")
	flag.StringVar(&about.revision, "revision", "", "the commit, for the labels")
	flag.Parse()
	if err := run(*image, about, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(image string, about release, args []string) error {
	tag, err := name.NewTag(image)
	if err != nil {
		return fmt.Errorf("IMAGE=%q is not of the form REGISTRY/REPOSITORY:TAG: %w", image, err)
	}
	switch {
	case len(args) == 1 && args[0] == "check":
		return nil
	case len(args) >= 2 && args[0] == "push":
		return push(tag, about, args[1:])
	case len(args) >= 3 && args[0] == "save":
		return save(tag, about, args[1], args[2:])
	case len(args) == 3 && args[0] == "rootfs":
		files, err := rootFS(args[2])
		if err != nil {
			return err
		}
		return os.CopyFS(args[1], files)
	}
	return errors.New(usage)
}

// push logs in as `docker login` or `podman login` has recorded, and prints the name with its digest.
func push(tag name.Tag, about release, binaries []string) error {
	var index v1.ImageIndex = empty.Index
	for _, binary := range binaries {
		image, platform, err := newImage(binary, about)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Platform: platform})
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("push %s: %w", tag, err)
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s@%s\n", tag, digest)
	return err
}

// save prints the path of each archive.
func save(tag name.Tag, about release, dir string, binaries []string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, binary := range binaries {
		image, platform, err := newImage(binary, about)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, "dragnet-image-"+platform.Architecture+".tar")
		if err := tarball.WriteToFile(path, tag, image); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
