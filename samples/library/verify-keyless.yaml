# Admits images only if a release workflow on GitHub has signed them without a key, and pins those of Pods to their
# digests. Set verify.images, and put your organisation and workflow into subjectRegex, which must match the whole subject.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: verify-keyless, namespace: kubemod-system}
spec:
  type: Verify
  targetNamespaceRegex: '.*'
  verify:
    images: ['images.example.com/shop/**']
    signers:
      - issuer: https://token.actions.githubusercontent.com
        subjectRegex: 'https://github\.com/example/[^/]+/\.github/workflows/release\.yaml@refs/tags/.+'
