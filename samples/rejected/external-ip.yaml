# reject-external-ips refuses this Service.
apiVersion: v1
kind: Service
metadata:
  name: intercept
  namespace: team-shop
spec:
  externalIPs: [203.0.113.7]
  ports:
    - port: 443
