package render

import (
	"slices"
	"strings"
)

// steady lists common functions whose result depends on their arguments alone.
var steady = strings.Fields(`and or not eq ne lt le gt ge index len print printf default quote toString toJson toYaml indent nindent
	trim trimPrefix trimSuffix lower upper replace join list dict b64enc b64dec sha256sum`)

// sameForItems reports whether the template is known to give the same for each result of a select.
func (p *program) sameForItems() bool {
	for name := range p.functions {
		if !slices.Contains(steady, name) {
			return false
		}
	}
	return p.reads.of("SelectedItem") == nil && p.reads.of("SelectKeyParts") == nil
}
