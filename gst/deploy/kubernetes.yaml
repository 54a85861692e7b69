# Needs the secret `cltts`, and the image in a registry of yours; see docs/deploy.md.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cltts
spec:
  serviceName: cltts
  replicas: 1
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: cltts}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cltts}
    spec:
      automountServiceAccountToken: false
      # The variables of a service named cltts would begin with CLTTS_, as the image's do.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cltts
          image: localhost/cltts
          imagePullPolicy: IfNotPresent
          args: [--drain-timeout, "30"]
          env:
            - name: CLTTS_API_KEY
              valueFrom:
                secretKeyRef: {name: cltts, key: api-key}
            - name: CLTTS_PULL
              value: en_US-ljspeech-medium
          ports:
            - {name: http, containerPort: 8000}
          # The first start downloads the models before the port opens, and gets 30 minutes.
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            failureThreshold: 900
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          # The server stops listening on SIGTERM, so the service must first stop sending to it.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            # For a GPU, the resource of its device plugin:
            # limits: {nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  # Each replica keeps its own models, and the kernels for its own device.
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: cltts
spec:
  selector: {app.kubernetes.io/name: cltts}
  ports:
    - {name: http, port: 8000, targetPort: http}
