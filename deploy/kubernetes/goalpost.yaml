# Needs the ConfigMap and the Secret that docs/deploy.md makes, and a PostgreSQL server.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: goalpost
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: goalpost }
  template:
    metadata:
      labels: { app: goalpost }
    spec:
      # Longer than [server] drain.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: goalpost
          image: goalpost
          imagePullPolicy: IfNotPresent
          env:
            - { name: NATS_URL, value: "nats://nats:4222" }
          envFrom:
            - secretRef: { name: goalpost }
          ports:
            - { name: http, containerPort: 8710 }
          # Migrations run before the server answers.
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /health, port: http }
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 5
          resources:
            requests: { cpu: 50m, memory: 64Mi }
            # Room for the server and four document readers, each of which stops at 512 MiB.
            limits: { memory: 2560Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /data }
            - { name: settings, mountPath: /data/goalpost.toml, subPath: goalpost.toml }
      volumes:
        - { name: home, emptyDir: {} }
        - { name: settings, configMap: { name: goalpost } }
---
apiVersion: v1
kind: Service
metadata:
  name: goalpost
spec:
  selector: { app: goalpost }
  ports:
    - { port: 8710, targetPort: http }
