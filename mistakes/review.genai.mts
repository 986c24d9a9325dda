import { z } from "zod"

const Review = z.object({
    headline: z.string().max(80),
    source: z.string().url(),
    stars: z.number().int(),
})

script({ responseSchema: Review })

$`Review the last book that you read.`
