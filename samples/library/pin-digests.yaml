# Adds to each image of a Pod the digest that its tag has now, so that a restart runs the same image. It checks no
# signature. Set verify.images: '**' covers every public registry, and one with a private address must be named.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pin-digests, namespace: kubemod-system}
spec:
  type: Verify
  targetNamespaceRegex: '.*'
  verify:
    images: ['images.example.com/shop/**']
    pinOnly: true
