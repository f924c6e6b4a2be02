pass:
  - rule: {in: kubemod-system, targetNamespaceRegex: '.*', verify: {images: ['**'], pinOnly: true}}
  - rule: {in: kubemod-system, targetNamespaceRegex: '.*', verify: {images: ['**'], signers: [{issuer: ci, subjectRegex: '.+@example\.com'}]}}
fail:
  - rule: {in: kubemod-system, targetNamespaceRegex: '.*', verify: {images: ['**'], signers: [{issuer: ci, subjectRegex: '.*'}]}}
    want: ['spec.verify.signers[0].subjectRegex: this accepts anyone whom the issuer knows']
  - rule: {in: kubemod-system, targetNamespaceRegex: '.*', verify: {images: ['**'], signers: [{issuer: ci, subjectRegex: 'ci|https://.+'}]}}
    want: ['spec.verify.signers[0].subjectRegex: this accepts anyone whom the issuer knows']
