namespace: shop
tests:
  - name: the option joins the Pod's own
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        dnsConfig: {options: [{name: edns0}]}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          dnsConfig: {options: [{name: edns0}, {name: ndots, value: '2'}]}
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: a Pod keeps its own value
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        dnsConfig: {options: [{name: ndots, value: '5'}]}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
