# label-namespace adds the label team: shop.
apiVersion: v1
kind: Namespace
metadata:
  name: team-shop
  labels:
    cost-center: retail
