// Package authorizer manages the users, groups and policies of Apache NiFi.
package authorizer
