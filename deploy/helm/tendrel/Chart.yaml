apiVersion: v2
name: tendrel
description: The Tendrel suite, which finds the passages that Buddhist texts share.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0" # for gRPC probes
