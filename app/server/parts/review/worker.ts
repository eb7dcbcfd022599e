import "../../../../services/review/operations.ts";
