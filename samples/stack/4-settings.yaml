# protect-from-deletion keeps this ConfigMap, and so its Namespace, until the label is removed:
#   kubectl label -n team-shop configmap settings example.com/protected-
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: team-shop
  labels:
    example.com/protected: "true"
data:
  currency: EUR
