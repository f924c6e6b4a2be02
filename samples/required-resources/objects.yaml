apiVersion: v1
kind: Namespace
metadata: {name: metered, labels: {example.com/require-resources: 'true'}}
