package render

// Fixed returns the text under keys, if the author wrote it out with no action in it and outside any if
// or range. Otherwise it returns "". A later part of the template may still print the same key again.
func (v *Value) Fixed(keys ...string) string {
	switch {
	case v.constant != nil:
		return v.constant.Get(keys...).Text()
	case v.tree != nil:
		return v.tree.fixed(keys)
	}
	s, err := parseShape(v.program.skeleton())
	if err != nil {
		return ""
	}
	return s.fixed(keys)
}

func (t *tree) fixed(keys []string) string {
	for i := 0; i < len(t.keys) && len(keys) > 0; i++ {
		if t.keys[i].constant.Text() == keys[0] {
			return t.values[i].fixed(keys[1:])
		}
	}
	return t.constant.Get(keys...).Text()
}

func (s *shape) fixed(keys []string) string {
	for _, e := range s.entries {
		if e.value != nil && len(keys) > 0 && e.key.constant.Text() == keys[0] {
			return e.value.fixed(keys[1:])
		}
	}
	return s.constant.Get(keys...).Text()
}
