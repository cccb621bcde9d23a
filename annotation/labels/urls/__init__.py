from annotation.labels.urls import labelling, reading

app_name = "labels"
urlpatterns = [*labelling.urlpatterns, *reading.urlpatterns]
