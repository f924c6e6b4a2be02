package engine

import (
	"cmp"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

// This file tells which images an update leaves alone, so that Verify rules neither ask about them nor pin them anew.

// storedImages holds the containers and image volumes of the object that an update replaces.
type storedImages struct {
	// covered holds those of all to which the rule applies, also with the action of the current exception.
	all, covered []selector.Item
}

func (e *evaluation) findInStored(v *verification) storedImages {
	if e.stored() == nil || e.req.Scanning {
		return storedImages{}
	}
	s := &e.env.Context
	current := s.Object
	s.Object, e.refs.judgingStored = visible(e.stored()), true
	var found rule.Finding
	v.err = e.within(&v.attempt, func() { found = v.rule.Find(&e.env) })
	s.Object, e.refs.judgingStored = current, false
	stored := storedImages{all: rule.ImageItems(podTemplate(e.stored()).Get("spec")), covered: found.Items}
	for _, spared := range found.Spared {
		if v.exception != nil && spared.By.Action == v.exception.Action {
			stored.covered = append(stored.covered, spared.Item)
		}
	}
	return stored
}

// compareWithStored takes a Pod's tag for the digest that it was pinned to. Resolving it again would restart the container
// whenever an unchanged manifest is applied after the tag has moved. The image of a volume cannot be changed at all.
func (e *evaluation) compareWithStored(c *imageCheck, stored storedImages) {
	same := rule.SameImageItem(stored.all, c.item)
	if same == nil {
		return
	}
	was := same.Get("image").Text()
	if e.isPod() && !e.req.RejectOnly && image.IsPinOf(was, c.text) {
		c.pinned = was
		_, digest, _ := strings.Cut(was, "@")
		c.query.Digest = strings.Clone(digest) // Images may keep it, and the memory of a request is reused
	}
	c.leftAlone = was == cmp.Or(c.pinned, c.text)
	c.covered = c.leftAlone && rule.SameImageItem(stored.covered, c.item) != nil
}

// spares reports whether an update may keep an image unjudged. A workload's new template leads to new Pods, whose
// rejection is best given early.
func (e *evaluation) spares(r *rule.Rule, c *imageCheck) bool {
	switch {
	case !c.leftAlone:
		return false
	case r.Verify.PinOnly:
		return true
	case !c.covered:
		return false
	}
	return e.isPod() || r.AllowExisting || doc.Equal(podTemplate(e.env.Context.Object), podTemplate(e.stored()))
}
