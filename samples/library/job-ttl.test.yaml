namespace: shop
tests:
  - name: a Job gets the time to live
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: report}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: report}
        spec:
          template:
            spec: {restartPolicy: Never, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
          ttlSecondsAfterFinished: 86400
  - name: a Job keeps its own, even zero
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: report}
      spec:
        ttlSecondsAfterFinished: 0
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a CronJob's Job stays
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: report, ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: report, uid: '1'}]}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: Argo CD's Job stays
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: migrate, annotations: {argocd.argoproj.io/tracking-id: 'shop:batch/Job:shop/migrate'}}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: so does Flux's
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: migrate, labels: {kustomize.toolkit.fluxcd.io/name: shop}}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
