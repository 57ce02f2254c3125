// Package accessxml reads and edits users.xml and authorizations.xml, the two
// files in which NiFi and NiFi Registry keep their tenants and policies.
//
// Parsing accepts what NiFi's XML parser and schemas accept, and refuses the
// rest with the file, the line and the way out. It does not judge what the
// entries mean: duplicate ids and dangling members are returned as they are.
//
// Edits are spliced into the original text. Every other byte stays, and new
// entries follow the file's encoding, indentation and line ends. Edits address
// entries by id, and may be mixed in any order. As in NiFi, the first entry
// with an id is the one that counts. Nothing cascades: removing a user leaves
// the groups and policies that list it. The first edit that fails is reported
// when the file is written, and nothing is written then.
package accessxml
