# Names no class, and so gets the tenant's default.
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: acme-web}
spec:
  containers: [{name: app, image: 'nginx:1.27'}]
