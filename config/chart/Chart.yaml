apiVersion: v2
name: dragnet
description: Patches or rejects Kubernetes objects by rule.
type: application
version: 0.1.0
# Webhook match conditions and admission policies need 1.30.
kubeVersion: '>=1.30.0-0'
