# One server is enough: it stores nothing, and work goes on without it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nats
spec:
  selector:
    matchLabels: { app: nats }
  template:
    metadata:
      labels: { app: nats }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: nats
          image: nats:2.11
          ports:
            - { containerPort: 4222 }
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: { app: nats }
  ports:
    - { port: 4222 }
---
# The agent's text passes through it, so only goalpost may connect.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app: nats }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: goalpost }
