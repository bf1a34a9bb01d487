# Tests the eight GPUs of one node. The Job fails unless all pass.
#
#     kubectl apply -f examples/health-job.yaml
#     kubectl logs job/gpu-health
#
# Fill in the node, and an image of your own that has `bench` on its PATH.
apiVersion: batch/v1
kind: Job
metadata:
  name: gpu-health
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        kubernetes.io/hostname: YOUR_NODE
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
      containers:
        - name: health
          image: YOUR_IMAGE
          command: [bench, health, --expect=8, --label=$(NODE), --out=/tmp/]
          env:
            - name: NODE # the host name is the pod's
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NVIDIA_DRIVER_CAPABILITIES # utility brings NVML
              value: compute,utility
          resources:
            limits:
              nvidia.com/gpu: 8
