# Admits images only with SLSA provenance that a release workflow on GitHub has signed, and that names one of
# params.repositories as the source. It pins the images of Pods to their digests. Set verify.images and subjectRegex too.
# Remove minSigners to demand a signature of the image as well.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: verify-provenance, namespace: kubemod-system}
spec:
  type: Verify
  targetNamespaceRegex: '.*'
  verify:
    images: ['images.example.com/shop/**']
    signers:
      - issuer: https://token.actions.githubusercontent.com
        subjectRegex: 'https://github\.com/example/[^/]+/\.github/workflows/release\.yaml@refs/tags/.+'
    minSigners: 0
    attestations:
      - predicateType: https://slsa.dev/provenance/v1
        match:
          - select: '$.predicate.buildDefinition.externalParameters.workflow.repository in $.syntheticRefs.params.repositories'
  params:
    repositories: ['https://github.com/example/web']
