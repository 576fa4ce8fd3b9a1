from reflectlab.app.seat_process.nursery import main

main()
