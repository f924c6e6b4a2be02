package lint

import (
	"fmt"
	"slices"
)

// strangers are subjects that no rule means to trust.
var strangers = []string{"zq0@zq0.zq", "https://zq0.zq/zq0/zq0"}

var anySubject = Check{
	ID:      "any-subject",
	Summary: "A signer's subjectRegex matches every subject, so anyone with an account at the issuer can sign.",
	Hint:    `name your domain or organisation in it, as in .+@example\.com`,
	run: func(p *pass) {
		if p.Verify == nil {
			return
		}
		for i, signer := range p.Verify.Signers {
			if signer.SubjectPattern != nil && slices.ContainsFunc(strangers, signer.SubjectPattern.MatchString) {
				p.warn(site{field: fmt.Sprintf("spec.verify.signers[%d].subjectRegex", i)}, "", "this accepts anyone whom the issuer knows")
			}
		}
	},
}
