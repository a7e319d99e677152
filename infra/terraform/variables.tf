variable "cluster_name" {
  description = "The EKS cluster, in the account and region of the AWS provider."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[0-9A-Za-z][\\w-]{0,99}$", var.cluster_name))
    error_message = "Give the cluster's name, not its ARN or its endpoint."
  }
}

variable "create_access_entry" {
  description = "Set to false if the cluster uses aws-auth, or already has the member role's access entry."
  type        = bool
  default     = true
  nullable    = false
}

variable "create_rbac" {
  description = "Set to false if rbac.yaml reaches the cluster another way. The Kubernetes provider is then not used."
  type        = bool
  default     = true
  nullable    = false
}

variable "create_collector" {
  description = "Set to false if the hub can reach the cluster's endpoint itself."
  type        = bool
  default     = true
  nullable    = false
}

variable "subnet_ids" {
  description = "Subnets of the cluster's VPC for the collector. The default is those of the control plane."
  type        = list(string)
  default     = null
}

variable "permissions_boundary" {
  description = "The ARN of a permissions boundary for the collector's role."
  type        = string
  default     = null
}

variable "tags" {
  description = "Tags for every AWS resource."
  type        = map(string)
  default     = {}
  nullable    = false
}
