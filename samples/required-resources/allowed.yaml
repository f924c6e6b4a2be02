# Requests may equal the limits, as long as they are written.
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: metered}
spec:
  containers:
    - name: app
      image: nginx:1.27
      resources:
        requests: {cpu: 500m, memory: 128Mi}
        limits: {cpu: 500m, memory: 128Mi}
