# Makes the Secrets cobasket-coordinator and cobasket-worker, once. The other pods wait for them.
# Leave this file out if you make the Secrets yourself. See docs/operating.md.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cobasket-keygen
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cobasket-keygen
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cobasket-keygen
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: cobasket-keygen }
subjects:
  - { kind: ServiceAccount, name: cobasket-keygen }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cobasket-keygen
spec:
  template:
    spec:
      serviceAccountName: cobasket-keygen
      # A container that fails is run again in the same pod, and so with the same keys.
      restartPolicy: OnFailure
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: keygen
          image: cobasket
          imagePullPolicy: IfNotPresent
          args: [keygen, /credentials, --if-missing]
          securityContext: &confined
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          resources: &small
            requests: { cpu: 50m }
            limits: { memory: 128Mi }
          volumeMounts: &credentials
            - { name: credentials, mountPath: /credentials }
      containers:
        - name: publish-coordinator
          image: rancher/kubectl:v1.35.0
          command: [kubectl, create, secret, generic, cobasket-coordinator, --from-file=/credentials/coordinator]
          securityContext: *confined
          resources: *small
          volumeMounts: *credentials
        - name: publish-worker
          image: rancher/kubectl:v1.35.0
          command: [kubectl, create, secret, generic, cobasket-worker, --from-file=/credentials/worker]
          securityContext: *confined
          resources: *small
          volumeMounts: *credentials
      volumes:
        - name: credentials
          emptyDir: { medium: Memory }
