# By the time a webhook sees this Pod, its spec is that of allowed.yaml.
apiVersion: v1
kind: Pod
metadata: {name: limits-only, namespace: metered}
spec:
  containers:
    - name: app
      image: nginx:1.27
      resources:
        limits: {cpu: 500m, memory: 128Mi}
