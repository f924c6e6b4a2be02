# Admits images only if they are signed with a key, as by `cosign sign --key cosign.key`, and pins those of Pods to
# their digests. Set verify.images, and put your cosign.pub in place of this key, whose private half nobody has.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: verify-key, namespace: kubemod-system}
spec:
  type: Verify
  targetNamespaceRegex: '.*'
  verify:
    images: ['images.example.com/shop/**']
    signers:
      - publicKey: |
          -----BEGIN PUBLIC KEY-----
          MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEbWFnxBUxYryW+cQuF4fa65PdePZA
          OXBJsiPRwlEz4oPjjfgM4Ifh2qMdoe1v7Ew9cdhgsiFKiYadE/wUTnu89w==
          -----END PUBLIC KEY-----
