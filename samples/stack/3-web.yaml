# inject-sidecar, rewrite-registry and copy-namespace-label all patch this Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: team-shop
  annotations:
    example.com/ship-logs: "true"
spec:
  replicas: 0 # the mirror and the sidecar's image are made up, so no Pod could start
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: docker.io/library/nginx:1.27
---
# reject-external-ips lets this Service pass.
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: team-shop
spec:
  selector:
    app: web
  ports:
    - port: 80
