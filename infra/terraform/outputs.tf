output "collector_function_arn" {
  description = "Null without a collector."
  value       = one(aws_lambda_function.collector[*].arn)
}

output "collector_security_group_id" {
  description = "Null without a collector."
  value       = one(aws_security_group.collector[*].id)
}
