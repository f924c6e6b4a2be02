namespace: shop
tests:
  - name: an external IP is rejected
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec: {externalIPs: [203.0.113.7], ports: [{port: 80}]}
    expect:
      rejections:
        - 'kubemod-system/no-external-ips: "the external IP 203.0.113.7 is not allowed"'
  - name: one in an allowed range passes
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec: {externalIPs: [192.0.2.1], ports: [{port: 80}]}
    params: {allowedRanges: [192.0.2.0/24]}
  - name: an update may keep one, but not add another
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec: {externalIPs: [203.0.113.7, 203.0.113.8], ports: [{port: 80}]}
    oldObject:
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec: {externalIPs: [203.0.113.7], ports: [{port: 80}]}
    expect:
      rejections:
        - 'kubemod-system/no-external-ips: "the external IP 203.0.113.8 is not allowed"'
